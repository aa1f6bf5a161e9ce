# Sends a container's events through Event Grid to a storage queue, and lets Tripline do what one trigger needs.
terraform {
  required_version = ">= 1.6"
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "~> 4.74" }
  }
}

locals {
  container = "/blobServices/default/containers/${var.container}"
}

resource "azurerm_storage_queue" "events" {
  name               = var.name
  storage_account_id = var.storage_account_id
}

resource "azurerm_eventgrid_event_subscription" "to_queue" {
  name  = var.name
  scope = var.storage_account_id
  included_event_types = concat(
    ["Microsoft.Storage.BlobCreated", "Microsoft.Storage.BlobDeleted"],
    var.data_lake ? ["Microsoft.Storage.BlobRenamed"] : [],
  )

  subject_filter {
    subject_begins_with = "${local.container}/blobs/${var.prefix}"
  }

  storage_queue_endpoint {
    storage_account_id = var.storage_account_id
    queue_name         = azurerm_storage_queue.events.name
  }
}

resource "azurerm_role_assignment" "blobs" {
  principal_id         = var.principal_id
  scope                = "${var.storage_account_id}${local.container}"
  role_definition_name = var.write ? "Storage Blob Data Contributor" : "Storage Blob Data Reader"
}

resource "azurerm_role_assignment" "queue" {
  principal_id         = var.principal_id
  scope                = "${var.storage_account_id}/queueServices/default/queues/${azurerm_storage_queue.events.name}"
  role_definition_name = "Storage Queue Data Message Processor"
}
