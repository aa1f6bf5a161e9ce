output "queue_url" {
  description = "For the trigger's `notifications.queueUrl`."
  value       = aws_sqs_queue.events.url
}

output "queue_arn" {
  description = "For a notification rule of your own."
  value       = aws_sqs_queue.events.arn
}

output "policy_arn" {
  description = "What Tripline's user or role needs for this trigger."
  value       = aws_iam_policy.trigger.arn
}
