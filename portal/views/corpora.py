from functools import partial

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from dialogue_engine.context import contexts_of
from evaluation.catalog.export import write_corpus
from evaluation.catalog.models import Corpus, CorpusDialogue
from portal.accounts import researcher_required
from portal.files import attachment
from portal.inspector import marked_state

_PAGE = 30


@researcher_required
def corpora(request: HttpRequest) -> HttpResponse:
    return render(
        request, "corpora/corpora.html", {"corpora": Corpus.objects.defer("schema", "act_support")}
    )


@researcher_required
def corpus_page(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    split = request.GET.get("split", "")
    splits = [*corpus.splits] or ["test"]  # A simulation's corpus has none until that ends.
    split = split if split in splits else splits[0]
    wanted = request.GET.get("q", "").replace("\0", "").strip()
    dialogues = corpus.dialogues.filter(split=split, key__icontains=wanted).order_by("key")
    page = Paginator(dialogues, _PAGE).get_page(request.GET.get("page"))
    return render(
        request,
        "corpora/corpus.html",
        {"corpus": corpus, "split": split, "last_split": splits[-1], "page": page},
    )


@researcher_required
def dialogue_page(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(CorpusDialogue.objects.select_related("corpus"), pk=pk)
    turns = [
        (c.turn, marked_state(c.previous_state, c.state)) for c in contexts_of(stored.record.turns)
    ]
    return render(request, "corpora/dialogue.html", {"stored": stored, "turns": turns})


@researcher_required
def download(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    return attachment(corpus.name, "jsonl", "application/jsonl", partial(write_corpus, corpus))
