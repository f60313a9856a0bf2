"""The admin's pages for packs and their bookings."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from evaluation.catalog.models import BUILT_IN_PACK, Pack
from evaluation.conversations import bookings
from evaluation.conversations.models import Booking
from evaluation.reports.sheets import write_rows
from portal.admin.base import ModelAdmin, RecordAdmin
from portal.files import attachment
from portal.views.packs import upload


@admin.register(Pack)
class PackAdmin(ModelAdmin):
    list_display = ("name", "is_public", "version", "created", "pages")
    fields = ("name", "is_public", "version", "pages")
    readonly_fields = ("name", "version", "pages")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        return upload(request)

    def pages(self, pack: Pack) -> str:
        return format_html(
            '<a href="{}">Tables</a> · <a href="{}?{}">Bookings</a> · '
            '<a href="{}?{}">Upload a new version</a>',
            reverse("tables", args=[pack.name]),
            reverse("admin:conversations_booking_changelist"),
            urlencode({"pack__id__exact": pack.pk}),
            reverse("upload_pack"),
            urlencode({"replace": pack.name}),
        )

    def has_delete_permission(self, request: HttpRequest, obj: Pack | None = None) -> bool:
        return not obj or obj.name != BUILT_IN_PACK


@admin.register(Booking)
class BookingAdmin(RecordAdmin):
    list_display = ("ref", "pack", "what", "its_details", "its_row", "stands", "chat", "created")
    fields = list_display
    list_filter = ("pack", "is_cancelled")
    search_fields = ("ref", "details")
    actions = ("cancel", "download")
    change_list_template = "admin/bookings.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Booking]:
        return Booking.objects.select_related("pack").defer("pack__content")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self._download_listed)
        return [path("bookings.csv", view, name="download_bookings"), *super().get_urls()]

    def has_delete_permission(self, request: HttpRequest, obj: Booking | None = None) -> bool:
        """A booking goes with its chat. Deleted alone, it would still stand there."""
        return not request.path.startswith(reverse("admin:conversations_booking_changelist"))

    def what(self, booking: Booking) -> str:
        return bookings.name_of(booking)

    @admin.display(description="details")
    def its_details(self, booking: Booking) -> str:
        row = bookings.row_of(booking)
        return bookings.in_words(
            booking, {s: v for s, v in booking.details.items() if s not in row}
        )

    @admin.display(description="row")
    def its_row(self, booking: Booking) -> str:
        return bookings.in_words(booking, bookings.row_of(booking))

    @admin.display(boolean=True, ordering="is_cancelled")
    def stands(self, booking: Booking) -> bool:
        return not booking.is_cancelled

    def chat(self, booking: Booking) -> str:
        page = reverse("admin:conversations_chat_change", args=[booking.conversation_id])
        return format_html('<a href="{}">Read</a>', page)

    @admin.action(description="Cancel the selected bookings")
    def cancel(self, request: HttpRequest, chosen: QuerySet[Booking]) -> None:
        count = sum(map(bookings.cancel, chosen))
        self.message_user(request, f"Bookings cancelled: {count}. Each one's chat has been told.")

    @admin.action(description="Download the selected bookings")
    def download(self, request: HttpRequest, chosen: QuerySet[Booking]) -> StreamingHttpResponse:
        rows = bookings.table_of(chosen.order_by("pk"))
        return attachment("bookings", "csv", "text/csv", partial(write_rows, rows))

    def _download_listed(self, request: HttpRequest) -> HttpResponse | StreamingHttpResponse:
        try:
            return self.download(request, self.get_changelist_instance(request).queryset)
        except IncorrectLookupParameters:
            return redirect("admin:conversations_booking_changelist")
