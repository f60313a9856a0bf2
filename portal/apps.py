from django.apps import AppConfig


class PortalConfig(AppConfig):
    name = "portal"

    def ready(self) -> None:
        from portal import ownership, revocation  # noqa: F401 - they connect to signals
