from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from portal.models import ApiToken


class AnyAccount(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := ApiToken.objects.user_of(token):
            request.user = user
        return user


class Researcher(AnyAccount):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = super().authenticate(request, token)
        if user and not user.is_staff:
            raise HttpError(403, "This is for researchers.")
        return user
