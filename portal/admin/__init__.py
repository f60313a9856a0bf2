"""The admin: where researchers launch runs, upload files, and manage systems and accounts."""

from django.contrib import admin

from portal.admin import accounts, agents, catalog, conversations, packs, runs, studies, training

__all__ = ["accounts", "agents", "catalog", "conversations", "packs", "runs", "studies", "training"]

admin.site.site_header = admin.site.site_title = "Dialogue Portal"
admin.site.index_title = "Admin"
admin.site.enable_nav_sidebar = False
