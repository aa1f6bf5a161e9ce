# The plan that scripts/check-flows.ts follows on a sample of Kestra's blueprints and tutorials, where one is at hand.
# Left out of `run` are the flows that call other hosts, purge data, or need events and files that the sample lacks.

refused:
  kubernetes-script-runner.yaml: enterprise edition

run:
  # Its Slack address is a secret that is not set, so nothing is sent.
  error-logs.yaml: { state: FAILED }
  every-monday.yaml: { state: SUCCESS }
  flow-condition-executionflow.yaml: { state: SUCCESS }
  flow-condition-not.yaml: { state: SUCCESS }
  flow-downstream.yaml: { state: SUCCESS }
  morning_report.yaml: { state: SUCCESS }
  parallel-files.yaml: { state: SUCCESS }
  parallel-python.yaml: { state: SUCCESS }
  parametrized-flow-with-multiple-schedules.yaml: { state: SUCCESS }
  parse-twitter-json-payload.yaml: { state: SUCCESS }
  process-script-runner.yaml: { state: SUCCESS }
  regex-input.yaml: { state: SUCCESS, inputs: { age: "30", user: student7 } }
  runif-task-attribute.yaml: { state: SUCCESS, inputs: { run_everything: "false" } }
  schedule-condition-datetimebetween.yaml: { state: SUCCESS }
  schedule-condition-dayweek.yaml: { state: SUCCESS }
  schedule-condition-dayweekinmonth.yaml: { state: SUCCESS }
  schedule-condition-or.yaml: { state: SUCCESS }
  schedule-condition-timebetween.yaml: { state: SUCCESS }
  schedule-condition-weekend.yaml: { state: SUCCESS }
  shell-scripts.yaml: { state: SUCCESS }
  system-readonly-label.yaml: { state: SUCCESS }

  parallel-subflows.yaml:
    state: SUCCESS
    subflows:
      - &child { id: flow1, namespace: company.team, tasks: [{ id: work, type: core.log.Log, message: done }] }
      - { <<: *child, id: flow2 }
      - { <<: *child, id: flow3 }
  pass-data-between-subflows.yaml:
    state: SUCCESS
    subflows:
      - { <<: *child, id: my_subflow, outputs: [{ id: my_output, type: STRING, value: done }] }

  # These install their Python dependencies from the package index.
  pass-data-between-tasks.yaml: { state: SUCCESS }
  python-generate-outputs.yaml: { state: SUCCESS }
  python-subflow-component.yaml: { state: SUCCESS }
  wdir-pandas-python-outputs.yaml: { state: SUCCESS }
