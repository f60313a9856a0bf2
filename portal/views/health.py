from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from redis import Redis, RedisError


def healthz(request: HttpRequest) -> HttpResponse:
    """The server listens for requests only once its own models are loaded."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        if settings.REDIS_URL:
            with Redis.from_url(settings.REDIS_URL, socket_timeout=2) as redis:
                redis.ping()
    except (DatabaseError, RedisError) as error:
        part = "database" if isinstance(error, DatabaseError) else "broker"
        return HttpResponse(f"the {part} is away", "text/plain", status=503)
    return HttpResponse("ok", "text/plain")
