// A small shop's flows, with something in every state that the console can show.
const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

export const fulfilOrder = `id: fulfil_order
namespace: shop
description: Reserves stock, takes the payment and books a courier for each order.

inputs:
  - { id: order, type: STRING, description: The order's number. }
  - { id: country, type: SELECT, values: [DE, FR, GB, NL], defaults: DE }
  - { id: declines, type: INT, defaults: 0, description: How often the payment is declined. }
  - { id: gift_note, type: FILE, required: false }

triggers:
  - id: order_placed
    type: core.trigger.Webhook
    key: k3y-0f-the-shop
    when: "{{ trigger.body.total > 0 }}"
    inputs:
      order: "{{ trigger.body.order }}"
      declines: "{{ trigger.body.declines }}"
    labels:
      country: "{{ trigger.body.country }}"

tasks:
  - id: accept
    type: core.log.Log
    message: Accepted order {{ inputs.order }} for {{ inputs.country }}.
  - id: prepare
    type: core.flow.Parallel
    tasks:
      - id: reserve_stock
        type: core.flow.Sleep
        duration: PT0.{{ randomInt(lower=10, upper=30) }}S
      - id: charge_card
        type: scripts.shell.Commands
        retry: { type: constant, interval: PT0.1S, maxAttempts: 3 }
        commands:
          - echo Charging order {{ inputs.order }}; sleep 0.08
          - if [ {{ taskrun.attemptsCount }} -lt {{ inputs.declines }} ]; then echo "The gateway answered 503" >&2; exit 1; fi
  - id: invoice
    type: scripts.shell.Commands
    outputFiles: [invoice.txt]
    commands:
      - echo Invoice for {{ inputs.order }} | tee invoice.txt; sleep 0.1

errors:
  - id: tell_support
    type: core.log.Log
    level: ERROR
    message: Order {{ inputs.order }} needs a person.
`;

export const otherFlows = [
  `id: load_clicks
namespace: warehouse
description: Loads each hour of the click stream.
triggers:
  - { id: hourly, type: core.trigger.TumblingWindow, size: PT1H, startTime: ${daysAgo(21)}, doneUntil: ${daysAgo(4)}, maxConcurrency: 8 }
tasks:
  - id: check
    type: core.execution.Fail
    runIf: "{{ trigger.windowStart | date('yyyy-MM-dd HH') == '${daysAgo(2)} 14' }}"
    errorMessage: The export for this hour is empty.
  - { id: load, type: core.log.Log, message: "Loaded {{ trigger.windowStart }}." }
`,
  `id: daily_report
namespace: warehouse
description: Sums up a day once all of its hours are loaded.
triggers:
  - id: daily
    type: core.trigger.TumblingWindow
    size: P1D
    startTime: ${daysAgo(21)}
    doneUntil: ${daysAgo(4)}
    dependsOn: [{ flowId: load_clicks, triggerId: hourly }]
tasks:
  - id: build
    type: core.flow.Dag
    tasks:
      - task: { id: visits, type: core.log.Log, message: Counted visits. }
      - task: { id: sales, type: core.log.Log, message: Summed sales. }
      - task: { id: conversion, type: core.log.Log, message: Joined them. }
        dependsOn: [visits, sales]
      - task: { id: margins, type: core.log.Log, message: Took off the costs. }
        dependsOn: [sales]
      - task: { id: publish, type: core.log.Log, message: Published. }
        dependsOn: [conversion, margins]
`,
  `id: sync_prices
namespace: shop
description: Copies prices from the ERP every night.
triggers:
  - { id: nightly, type: core.trigger.Schedule, cron: "30 2 * * *", timezone: Europe/Berlin }
tasks:
  - { id: copy, type: core.log.Log, message: Copied the prices. }
`,
  `id: import_invoices
namespace: finance
description: Books each invoice that a supplier uploads.
triggers:
  - { id: uploaded, type: fs.local.Trigger, from: /mnt/sftp/invoices }
tasks:
  - { id: book, type: core.log.Log, message: "Booked {{ trigger.object.fileName }}." }
`,
  `id: approve_refund
namespace: finance
description: Waits for a person to approve a large refund.
tasks:
  - id: approval
    type: core.flow.Pause
    onResume: [{ id: approved, type: BOOL }, { id: note, type: STRING, required: false }]
`,
  `id: close_the_week
namespace: finance
description: Reconciles payouts with orders.
triggers:
  - { id: monday, type: core.trigger.Schedule, cron: "0 6 * * 1" }
tasks:
  - { id: reconcile, type: core.log.Log, message: Reconciled. }
`,
];
