// A study's form. Its draft saves itself, and an answer given offline is sent on reconnecting.
(() => {
  const form = document.querySelector("form[data-draft]");
  const status = document.getElementById("draft-status");
  const UNSENT = `unsent:${location.pathname}`;
  const RETRY_MS = 3000;
  let waiting = null;
  let isSending = false;

  // Each draft goes to its own item's address, numbered, so a late one does no harm.
  async function saveDraft() {
    clearTimeout(waiting);
    waiting = null;
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.dataset.draft, { method: "POST", body, keepalive: true }).catch(() => null);
    if (!localStorage.getItem(UNSENT)) status.textContent = response?.ok ? "Draft saved" : "Draft not saved: no connection";
  }

  function touched() {
    form.elements.draft_number.value = Math.max(Date.now(), Number(form.elements.draft_number.value) + 1);
    clearTimeout(waiting);
    waiting = setTimeout(saveDraft, 600);
  }

  async function sendUnsent() {
    const unsent = localStorage.getItem(UNSENT);
    if (!unsent || isSending) return;
    const body = new URLSearchParams(unsent);
    // The item has been answered or left since, perhaps in another browser.
    if (body.get("visit") !== form.elements.visit.value) return localStorage.removeItem(UNSENT);
    body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
    isSending = true;
    const response = await fetch(location.pathname, { method: "POST", body, headers: { "Sent-By": "script" } }).catch(() => null);
    if (!response || response.status >= 502) {
      isSending = false;
      status.textContent = "No connection. Your answer is kept, and will be sent when it is back.";
      return form.dispatchEvent(new Event("unsent"));
    }
    localStorage.removeItem(UNSENT);
    if (response.status === 204) location.assign(response.headers.get("Location"));
    else postPlainly(body);
  }

  // The server has something to say about the answer, on a page of its own.
  function postPlainly(body) {
    const plain = Object.assign(document.createElement("form"), { method: "post", hidden: true });
    for (const [name, value] of body) plain.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    document.body.appendChild(plain).submit();
  }

  // A conversation's marks belong to the form, though they stand outside it.
  document.addEventListener("input", ({ target }) => target.form === form && touched());
  form.addEventListener("click", ({ target }) => target.matches("[data-add-act], [data-remove-act]") && touched());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    waiting = clearTimeout(waiting);
    if (isSending) return;
    localStorage.setItem(UNSENT, new URLSearchParams(new FormData(form, event.submitter)));
    sendUnsent();
  });
  addEventListener("pagehide", () => waiting && saveDraft());
  addEventListener("pageshow", ({ persisted }) => persisted && (isSending = false));
  addEventListener("online", sendUnsent);
  setInterval(sendUnsent, RETRY_MS);
  sendUnsent();
})();
