from functools import partial

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from dialogue_engine.errors import InputError
from evaluation.catalog.models import BUILT_IN_PACK, Checkpoint, Corpus, System
from evaluation.reports.charts import loss_chart
from evaluation.reports.plots import IMAGE_TYPES, write_losses
from evaluation.runs.comparison import contrast
from evaluation.training import services
from evaluation.training.models import Training
from portal.accounts import researcher_required
from portal.files import attachment


@researcher_required
def training_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    training = get_object_or_404(Training, pk=pk)
    if request.method == "POST":
        if "cancel" in request.POST:
            training.cancel()
        else:
            services.resume(training)
        return redirect("training", pk)
    if (ending := request.GET.get("chart", "")) in IMAGE_TYPES and training.losses:
        losses = {"Training": training.losses, "Dev": training.dev_losses}
        write = partial(write_losses, ending, {name: each for name, each in losses.items() if each})
        return attachment(f"{training.name} loss", ending, IMAGE_TYPES[ending], write)
    runs = training.dev_run, training.parent_run
    focus = Corpus.objects.filter(name=training.options.focus).first()
    context = {
        "training": training,
        "command": training.options.command(training.name),
        "chart": loss_chart(training.losses, training.dev_losses, training.options.steps),
        "checkpoint": Checkpoint.objects.filter(name=training.name).first(),
        "system": System.objects.filter(name=training.name).first(),
        "pack": (focus and focus.pack) or BUILT_IN_PACK,
        "is_comparing": any(run and run.is_active for run in runs),
    }
    try:
        if runs[0] and runs[1] and runs[0].status == runs[1].status == Training.Status.DONE:
            context["comparison"] = contrast(runs[0], runs[1])
    except InputError as error:
        context["no_comparison"] = error
    return render(request, "runs/training.html", context)
