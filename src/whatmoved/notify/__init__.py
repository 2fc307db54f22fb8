"""Sending live messages: JSON lines, MQTT and webhooks."""
