variable "name" {
  description = "Of the queue and the event subscription. Each trigger needs a queue of its own."
  type        = string
}

variable "storage_account_id" {
  description = "An existing general-purpose v2 account."
  type        = string
}

variable "container" {
  description = "An existing container in that account."
  type        = string
}

variable "prefix" {
  description = "The trigger's `prefix`, such as \"incoming/\". Empty for the whole container."
  type        = string
  default     = ""
}

variable "principal_id" {
  description = "The object id of the identity that Tripline runs as."
  type        = string
}

variable "write" {
  description = "Whether the trigger has an `action` or `onFailure`."
  type        = bool
  default     = false
}

variable "data_lake" {
  description = "Whether the account has a hierarchical namespace, where writers may rename a finished file."
  type        = bool
  default     = false
}
