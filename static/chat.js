// Sending messages so that none is lost or doubled. The server draws the conversation.
const chat = document.getElementById("chat");
const input = document.getElementById("message");
const notice = document.getElementById("notice");
const scroller = document.getElementById("scroll");
const connection = document.getElementById("connection");
const OUTBOX = `unsent:${chat.dataset.key}`;
const DRAFT = `draft:${chat.dataset.key}`;
// Messages that the server has not yet shown or refused, by their keys. It survives a reload.
const outbox = JSON.parse(sessionStorage.getItem(OUTBOX) ?? "{}");
// A new chat's system and pack. Nothing is stored before its first message, so its address holds them.
const QUERY = chat.dataset.query ?? "";
// The server's close code for a socket that may not be opened again.
const ENDED = 4403;
let socket = null;
let hasEnded = false;

function remember() {
  sessionStorage.setItem(OUTBOX, JSON.stringify(outbox));
  sessionStorage.setItem(DRAFT, input.value);
}

// A button's message names the turn that it answers, so that it cannot answer a later one.
function send(message, answers) {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  const key = "m" + Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  // Far past the server's limit it would close the socket, and not say why.
  if (message.length > 20000) return tell("That message is too long.");
  outbox[key] = { message, answers };
  if (answers === undefined) input.value = "";
  remember();
  tell(socket ? "" : "Your message will be sent as soon as the connection is back.");
  socket?.send(JSON.stringify({ key, ...outbox[key] }));
}

function tell(text) {
  const line = Object.assign(document.createElement("p"), { className: "notice warning", textContent: text });
  notice.replaceChildren(...(text ? [line] : []));
}

document.getElementById("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  send(input.value);
});
input.addEventListener("input", remember);

chat.addEventListener("click", ({ target }) => {
  if (target.matches(".opener")) {
    send(target.textContent);
    input.focus();
  }
  if (target.dataset.answers) {
    send(target.textContent, Number(target.dataset.answers));
    target.parentElement.remove();
    input.focus({ preventScroll: true });
  }
  if (target.dataset.retry) socket?.send(JSON.stringify({ retry: Number(target.dataset.retry) }));
});

chat.addEventListener("htmx:wsOpen", (event) => {
  socket = event.detail.socketWrapper;
  connection.textContent = "connected";
  tell("");
  for (const key in outbox) socket.send(JSON.stringify({ key, ...outbox[key] }));
});

chat.addEventListener("htmx:wsClose", async ({ detail: { event } }) => {
  socket = null;
  if (hasEnded) return;
  if (event.code === ENDED) return end(event.reason);
  connection.textContent = "reconnecting…";
  const response = await fetch(`/chat/${chat.dataset.key}/access/${QUERY}`).catch(() => null);
  if (response?.status === 403) end(await response.text());
});

function end(reason) {
  hasEnded = true;
  connection.textContent = "closed";
  tell(`${reason} `);
  notice.firstChild.append(Object.assign(document.createElement("a"), { href: "/", textContent: "Back to the start" }));
  for (const control of chat.querySelectorAll("#composer > *, #scroll button")) control.disabled = true;
}

chat.addEventListener("htmx:wsAfterMessage", () => {
  for (const turn of chat.querySelectorAll(".turn")) delete outbox[turn.dataset.key];
  for (const answered of chat.querySelectorAll(".turn:not(:last-child) .replies")) answered.remove();
  const refused = notice.querySelector("[data-refused]")?.dataset.refused;
  if (refused in outbox) {
    if (outbox[refused].answers === undefined) input.value ||= outbox[refused].message;
    delete outbox[refused];
  }
  remember();
  scroller.scrollTop = scroller.scrollHeight;
});

// htmx's own back-off grows to a minute, which is too long for someone who is waiting.
htmx.config.wsReconnectDelay = (attempts) => (hasEnded ? 2 ** 31 - 1 : Math.min(300 * 2 ** attempts, 4000) * (0.5 + Math.random()));
if (QUERY) history.replaceState(null, "", `/chat/${chat.dataset.key}/${QUERY}`);
input.value = sessionStorage.getItem(DRAFT) ?? "";
scroller.scrollTop = scroller.scrollHeight;
