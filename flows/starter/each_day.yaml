id: each_day
namespace: starter
description: |
  Runs once for each day since its start, the latest first. See the days, and run one again, with:
  tripline windows starter/each_day/day
  tripline windows rerun starter/each_day/day 2027-01-01

triggers:
  - id: day
    type: core.trigger.TumblingWindow
    size: P1D
    startTime: 2027-01-01
    # Gives late data ten minutes to arrive.
    delay: PT10M
    order: NEWEST_FIRST

tasks:
  - id: load
    type: core.log.Log
    # A run that is started by hand has no trigger.
    message: Loading {{ trigger.windowStart ?? 'everything' }} up to {{ trigger.windowEnd ?? 'now' }}.
