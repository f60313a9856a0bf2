from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

from evaluation.conversations.models import Conversation

_RESEARCHER = "Researchers manage corpora, systems, runs and accounts. Any account can annotate."
_KEPT = "Their judgements and their answers in studies stay, without their name."

# Importing UserAdmin registered these.
admin.site.unregister([User, Group])


@admin.register(User)
class AccountAdmin(UserAdmin):  # type: ignore[type-arg]
    """There are two roles, so Django's groups and permissions stay out of sight."""

    list_display = ("username", "role", "is_active", "last_login")
    list_filter = ()
    filter_horizontal = ()
    fieldsets = ((None, {"fields": ("username", "password", "is_staff", "is_active")}),)
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "is_staff")}),)

    def role(self, user: User) -> str:
        return "researcher" if user.is_staff else "annotator"

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "is_staff":
            return forms.BooleanField(label="Researcher", required=False, help_text=_RESEARCHER)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> tuple[str, ...]:
        """No researcher can lock themselves out."""
        return ("is_staff", "is_active") if obj == request.user else ()

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django does not know of the chats, which go with an account."""
        _, _, needed, protected = super().get_deleted_objects(objs, request)
        chats = Conversation.objects.filter(owner__user__in=list(objs), in_study=False)
        counts = {"accounts": len(objs), "their own chats, with the bookings": chats.count()}
        return [f"{user}. {_KEPT}" for user in objs], counts, needed, protected

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_superuser = obj.is_staff
        super().save_model(request, obj, form, change)
