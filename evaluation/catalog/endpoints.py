"""Registering a system that answers over HTTP."""

from django.core.exceptions import ValidationError
from django.db import transaction

from dialogue_engine.errors import InputError
from evaluation.catalog.models import Endpoint, System
from evaluation.catalog.services import check_new_name


@transaction.atomic
def add_endpoint(endpoint: Endpoint) -> System:
    """Store an endpoint, with a system of the same name."""
    check_new_name(System, endpoint.name)
    try:
        endpoint.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    endpoint.save()
    return System.objects.create(name=endpoint.name, endpoint=endpoint)
