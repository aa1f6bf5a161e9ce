output "queue" {
  description = "For the trigger's `notifications.queue`."
  value       = azurerm_storage_queue.events.name
}
