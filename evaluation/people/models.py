from django.conf import settings
from django.db import models


class Person(models.Model):
    """An account's holder, or a visitor who is known only by a token in their browser.

    A person outlives their account, so that their judgements stay apart from anyone else's.
    """

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    token = models.CharField(max_length=32, null=True, unique=True)  # noqa: DJ001

    class Meta:
        verbose_name_plural = "people"

    def __str__(self) -> str:
        if self.user:
            return self.user.username
        return "a visitor" if self.is_visitor else "a deleted account"

    @property
    def is_visitor(self) -> bool:
        return self.token is not None

    def found(self) -> "Person":
        """Return the stored person of this account or token, or else this unsaved one."""
        if self.pk or not (self.user_id or self.token):
            return self
        return Person.objects.filter(user=self.user_id, token=self.token).first() or self

    def stored(self) -> "Person":
        """Return the stored person, who is added only once they own something."""
        assert self.pk or self.user_id or self.token
        if self.pk:
            return self
        return Person.objects.get_or_create(user=self.user, token=self.token)[0]
