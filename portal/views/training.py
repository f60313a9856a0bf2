from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialogue_engine.errors import InputError
from evaluation.catalog.models import BUILT_IN_PACK, Checkpoint, Corpus, System
from evaluation.reports.charts import loss_chart
from evaluation.runs.comparison import compare
from evaluation.training import services
from evaluation.training.models import Training
from portal.accounts import researcher_required


@researcher_required
def training_page(request: HttpRequest, pk: int) -> HttpResponse:
    training = get_object_or_404(Training, pk=pk)
    if request.method == "POST":
        if "cancel" in request.POST:
            training.cancel()
        else:
            services.resume(training)
        return redirect("training", pk)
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
            context["comparison"] = compare(runs[0], runs[1])
    except InputError as error:
        context["no_comparison"] = error
    return render(request, "runs/training.html", context)
