"""Registering a system that answers over HTTP."""

from django.db import transaction

from evaluation.catalog.models import Endpoint, System
from evaluation.catalog.services import check_new_name
from evaluation.validation import validated


@transaction.atomic
def add_endpoint(endpoint: Endpoint) -> System:
    """Store an endpoint, with a system of the same name."""
    check_new_name(System, endpoint.name)
    with validated():
        endpoint.full_clean()
    endpoint.save()
    return System.objects.create(name=endpoint.name, endpoint=endpoint)
