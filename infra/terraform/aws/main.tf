# Sends a bucket's events to a queue, and lets Tripline do what one trigger needs and no more.
terraform {
  required_version = ">= 1.6"
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

locals {
  bucket_arn   = "arn:${data.aws_partition.current.partition}:s3:::${var.bucket}"
  watched      = "${local.bucket_arn}/${var.prefix}*"
  quarantine   = var.quarantine == null ? [] : ["${local.bucket_arn}/${var.quarantine}*"]
  destinations = concat(var.move_to == null ? [] : ["${local.bucket_arn}/${var.move_to}*"], local.quarantine)
  moves        = length(local.destinations) > 0

  grants = [
    # Not limited to the prefix: without the whole right, S3 answers 403 for an object that is merely absent.
    { when = true, on = [local.bucket_arn], actions = ["s3:ListBucket"] },
    { when = true, on = [local.watched], actions = ["s3:GetObject"] },
    { when = true, on = [aws_sqs_queue.events.arn], actions = ["sqs:ReceiveMessage", "sqs:DeleteMessage"] },
    { when = var.delete || local.moves, on = [local.watched], actions = ["s3:DeleteObject"] },
    { when = local.moves, on = [local.watched], actions = ["s3:GetObjectTagging"] },
    {
      when    = local.moves
      on      = local.destinations
      actions = ["s3:GetObject", "s3:PutObject", "s3:PutObjectTagging", "s3:AbortMultipartUpload"]
    },
    { when = var.quarantine != null, on = local.quarantine, actions = ["s3:DeleteObject", "s3:GetObjectTagging"] },
    { when = var.versions, on = [local.bucket_arn], actions = ["s3:ListBucketVersions"] },
    { when = var.versions, on = [local.watched], actions = ["s3:GetObjectVersion"] },
    { when = var.kms_key_arn != null, on = [var.kms_key_arn], actions = ["kms:Decrypt"] },
    { when = var.kms_key_arn != null && local.moves, on = [var.kms_key_arn], actions = ["kms:GenerateDataKey"] },
  ]
}

resource "aws_sqs_queue" "events" {
  name                    = var.name
  sqs_managed_sse_enabled = true
  # The longest there is: 14 days.
  message_retention_seconds = 1209600
}

resource "aws_sqs_queue_policy" "from_bucket" {
  queue_url = aws_sqs_queue.events.url
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "s3.amazonaws.com" }
      Action    = "sqs:SendMessage"
      Resource  = aws_sqs_queue.events.arn
      Condition = {
        ArnEquals    = { "aws:SourceArn" = local.bucket_arn }
        StringEquals = { "aws:SourceAccount" = data.aws_caller_identity.current.account_id }
      }
    }]
  })
}

resource "aws_s3_bucket_notification" "to_queue" {
  count  = var.notify ? 1 : 0
  bucket = var.bucket

  queue {
    queue_arn = aws_sqs_queue.events.arn
    events    = ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
    # S3 compares it with the key in its encoded form.
    filter_prefix = replace(urlencode(var.prefix), "%2F", "/")
  }

  # S3 sends a test message, and refuses the rule if it cannot.
  depends_on = [aws_sqs_queue_policy.from_bucket]
}

resource "aws_iam_policy" "trigger" {
  name = var.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      for grant in local.grants : { Effect = "Allow", Action = grant.actions, Resource = grant.on } if grant.when
    ]
  })
}

resource "aws_iam_role_policy_attachment" "tripline" {
  count      = var.role == null ? 0 : 1
  role       = var.role
  policy_arn = aws_iam_policy.trigger.arn
}
