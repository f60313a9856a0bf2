// A form's draft saves itself. Each goes to its own item's address, numbered, so a late one does no harm.
(() => {
  const form = document.querySelector("form[data-draft]");
  const status = document.getElementById("draft-status");
  let waiting = null;

  async function save() {
    clearTimeout(waiting);
    waiting = null;
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.dataset.draft, { method: "POST", body, keepalive: true }).catch(() => null);
    status.textContent = response?.ok ? "Draft saved" : "Draft not saved: no connection";
  }

  function touched() {
    form.elements.draft_number.value = Math.max(Date.now(), Number(form.elements.draft_number.value) + 1);
    clearTimeout(waiting);
    waiting = setTimeout(save, 600);
  }

  form.addEventListener("input", touched);
  form.addEventListener("click", ({ target }) => target.matches("[data-add-act], [data-remove-act]") && touched());
  // Saving, skipping and going back all carry the form themselves.
  form.addEventListener("submit", () => (waiting = clearTimeout(waiting)));
  addEventListener("pagehide", () => waiting && save());
})();
