from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "evaluation.studies"

    def ready(self) -> None:
        from evaluation.studies import erasure  # noqa: F401 - it connects to a signal
