"""The kiosk: a page for a screen or a phone, an HTTP API, health, metrics and MQTT."""
