"""The Solara app. It holds no science of its own."""
