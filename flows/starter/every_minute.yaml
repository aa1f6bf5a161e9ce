id: every_minute
namespace: starter
description: Runs at the start of each minute.

triggers:
  - id: tick
    type: core.trigger.Schedule
    cron: "* * * * *"
    # After downtime, run only the latest minute that was missed, rather than all of them.
    recoverMissedSchedules: LAST

tasks:
  - id: tell_time
    type: core.log.Log
    # A run that is started by hand has no trigger.
    message: It is {{ (trigger.date ?? execution.startDate) | date('HH:mm') }} UTC.
