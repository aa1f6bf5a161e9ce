id: csv_folder_to_json
namespace: blueprints
description: |
  Turn each CSV file that is dropped into a folder into JSON lines in S3.
  Commas, semicolons and tabs all work. A file that cannot be read moves to failed/.
  Set ENV_FOLDER and ENV_BUCKET.

triggers:
  - id: dropped
    type: fs.local.Trigger
    from: "{{ envs.folder }}"
    glob: "*.csv"
    action: MOVE
    moveTo: { key: done }
    onFailure: { moveTo: { key: failed } }

tasks:
  - id: rows
    type: serdes.csv.CsvToIon
    from: "{{ trigger.object.uri }}"
  - id: json
    type: serdes.json.IonToJson
    from: "{{ outputs.rows.uri }}"
  - id: upload
    type: aws.s3.Upload
    bucket: "{{ envs.bucket }}"
    key: "converted/{{ trigger.object.fileName | substringBeforeLast('.') }}.jsonl"
    from: "{{ outputs.json.uri }}"
