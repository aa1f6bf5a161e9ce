mock_provider "azurerm" {}

variables {
  name               = "orders-events"
  storage_account_id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop/providers/Microsoft.Storage/storageAccounts/shop"
  container          = "orders"
  prefix             = "incoming/"
  principal_id       = "00000000-0000-0000-0000-000000000001"
}

run "only_reads_one_container_by_default" {
  assert {
    condition     = azurerm_role_assignment.blobs.role_definition_name == "Storage Blob Data Reader"
    error_message = "The default role can write."
  }

  assert {
    condition     = endswith(azurerm_role_assignment.blobs.scope, "/shop/blobServices/default/containers/orders")
    error_message = "The role reaches beyond the container."
  }

  assert {
    condition     = azurerm_eventgrid_event_subscription.to_queue.subject_filter[0].subject_begins_with == "/blobServices/default/containers/orders/blobs/incoming/"
    error_message = "The subscription does not follow the prefix."
  }
}
