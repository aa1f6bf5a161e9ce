mock_provider "aws" {
  mock_data "aws_partition" {
    defaults = { partition = "aws" }
  }
  mock_resource "aws_sqs_queue" {
    defaults = { arn = "arn:aws:sqs:eu-central-1:123456789012:orders" }
  }
}

variables {
  name   = "orders"
  bucket = "orders"
  prefix = "incoming/"
  notify = true
}

run "only_reads_by_default" {
  assert {
    condition = flatten(jsondecode(aws_iam_policy.trigger.policy).Statement[*].Action) == [
      "s3:ListBucket", "s3:GetObject", "sqs:ReceiveMessage", "sqs:DeleteMessage",
    ]
    error_message = "The default policy allows more or less than watching."
  }

  assert {
    condition     = jsondecode(aws_sqs_queue_policy.from_bucket.policy).Statement[0].Condition.ArnEquals["aws:SourceArn"] == "arn:aws:s3:::orders"
    error_message = "Another bucket could write to the queue."
  }
}

run "a_move_writes_only_to_its_destination" {
  variables {
    move_to = "done/"
  }

  assert {
    condition = flatten([
      for statement in jsondecode(aws_iam_policy.trigger.policy).Statement :
      statement.Resource if contains(statement.Action, "s3:PutObject") || contains(statement.Action, "s3:DeleteObject")
    ]) == ["arn:aws:s3:::orders/incoming/*", "arn:aws:s3:::orders/done/*"]
    error_message = "A move must delete below the prefix and write to the destination, and nowhere else."
  }
}
