id: new_file
namespace: starter
description: |
  Runs once for each file that lands in the folder "inbox". Try it with:
  echo hello > inbox/first.txt

triggers:
  - id: landed
    type: fs.local.Trigger
    # Relative to where the service was started.
    from: inbox

tasks:
  - id: count
    type: scripts.shell.Commands
    inputFiles:
      landed: "{{ trigger.object.uri }}"
    commands:
      # A file's name is data, whatever it holds: it reaches the shell as one word.
      - echo {{ trigger.object.fileName }} has $(wc -l < landed) lines
