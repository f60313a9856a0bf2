"""The API's reference page, drawn on the server from its OpenAPI schema."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

Json = dict[str, Any]


class Docs(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        schema = api.get_openapi_schema()
        shapes, groups = schema["components"]["schemas"], defaultdict(list)
        for path, methods in schema["paths"].items():
            for method, operation in methods.items():
                takes = [
                    (each["name"], _type(each["schema"]), each["required"], each["schema"])
                    for each in operation["parameters"]
                ]
                takes += _fields(operation.get("requestBody", {}), shapes)
                gives = _fields(next(iter(operation["responses"].values())), shapes)
                groups[operation["tags"][0]].append((method, path, operation, takes, gives))
        return render(request, "api.html", {"info": schema["info"], "groups": dict(groups)})


def _fields(body: Json, shapes: Json) -> list[tuple[str, str, bool, Json]]:
    if "content" not in body:
        return []
    shape = next(iter(body["content"].values()))["schema"]
    shape = shape.get("items", shape)
    shape = shapes[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape
    return [
        (name, _type(about), name in shape.get("required", ()), about)
        for name, about in shape.get("properties", {}).items()
    ]


def _type(about: Json) -> str:
    options = about.get("enum") or [_type(each) for each in about.get("anyOf", ())]
    is_file = about.get("format") == "binary"
    return " or ".join(options) or ("file" if is_file else about.get("type", "object"))
