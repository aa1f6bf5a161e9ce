variable "name" {
  description = "Of the queue and the policy. Each trigger needs a queue of its own."
  type        = string
}

variable "bucket" {
  description = "An existing bucket, in the provider's account and region."
  type        = string
}

variable "prefix" {
  description = "The trigger's `prefix`, such as \"incoming/\". Empty for the whole bucket."
  type        = string
  default     = ""
}

variable "role" {
  description = "The name of the IAM role that Tripline runs as. Without it, attach `policy_arn` yourself."
  type        = string
  default     = null
}

variable "delete" {
  description = "Whether the trigger has `action: DELETE`."
  type        = bool
  default     = false
}

variable "move_to" {
  description = "The prefix in the same bucket that `moveTo` names, such as \"done/\"."
  type        = string
  default     = null
}

variable "quarantine" {
  description = "The prefix in the same bucket that `onFailure` names."
  type        = string
  default     = null
}

variable "versions" {
  description = "Whether the bucket keeps versions, so that an overwritten one can still run."
  type        = bool
  default     = false
}

variable "kms_key_arn" {
  description = "The key that the objects are encrypted with, if it is one of your own."
  type        = string
  default     = null
}

variable "notify" {
  description = "A bucket has one set of notification rules, and true replaces it. With false, add `queue_arn` to yours."
  type        = bool
}
