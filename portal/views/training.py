from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.catalog.models import BUILT_IN_PACK, Checkpoint, System
from evaluation.reports.charts import loss_chart
from evaluation.runs.models import Run
from evaluation.training import services
from evaluation.training.models import Training
from evaluation.training.tasks import dispatch
from portal.accounts import researcher_required


@researcher_required
def training_page(request: HttpRequest, pk: int) -> HttpResponse:
    training = get_object_or_404(Training, pk=pk)
    if request.method == "POST":
        if "cancel" in request.POST:
            services.stop(training, Run.Status.CANCELLED)
        else:
            services.resume(training)
            dispatch(training)
        return redirect("training", pk)
    context = {
        "training": training,
        "command": training.options.command(training.name),
        "chart": loss_chart(training.losses, training.dev_losses, training.options.steps),
        "checkpoint": Checkpoint.objects.filter(name=training.name).first(),
        "system": System.objects.filter(name=training.name).first(),
        "pack": BUILT_IN_PACK,
    }
    return render(request, "runs/training.html", context)
