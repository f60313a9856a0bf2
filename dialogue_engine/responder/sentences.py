"""The template responder's wordings, by kind. A conversation takes each kind's in rotation."""

SENTENCES: dict[str, tuple[str, ...]] = {
    "greet": (
        "Hello! I can help with {services}.",
        "Hello again! Just ask if you need {services}.",
    ),
    "help": (
        "I can help with {services}. Tell me what you are looking for.",
        "Ask me about {services}, in your own words.",
        "What would you like? I know about {services}.",
    ),
    "beyond": (
        "I'm afraid that is beyond me: I only know about {services}.",
        "Sorry, I can't help with that. I look after {services}.",
    ),
    "chitchat": (
        "It's nice to chat! I'm here whenever you want to plan something.",
        "Thanks for sharing that with me.",
        "I enjoy the company, though I'm better at plans than at small talk.",
        "I'm glad you stopped to talk.",
        "I'm happy to listen, and to help when you need it.",
    ),
    "repeat": (
        "Sorry, I didn't catch that.",
        "I'm not sure that I understood.",
        "Forgive me, I missed that.",
    ),
    "welcome": ("You're welcome!", "My pleasure.", "Happy to help.", "Any time."),
    "bye": ("Goodbye, and enjoy your day!", "Bye for now!", "Take care!"),
    "reqmore": (
        "Is there anything else I can help with?",
        "Can I do anything else for you?",
        "Do you need anything more?",
        "Anything else?",
        "Is there something else you need?",
        "Can I help with anything further?",
        "Would you like anything else?",
        "Is there more I can do?",
    ),
    "choice": (
        "There are {count} {things}.",
        "I found {count} {things}.",
        "I know {count} {things}.",
    ),
    "matches": (
        "I found {count} that fit.",
        "There are {count} to choose from.",
        "{count} of them fit.",
    ),
    "recommend": (
        "I suggest {name}, {thing}.",
        "How about {name}? It is {thing}.",
        "You might like {name}, {thing}.",
        "There is {name}, {thing}.",
    ),
    "nearest": (
        "If the {labels} can differ, there is {name}, {thing}.",
        "Apart from the {labels}, the nearest is {name}, {thing}.",
    ),
    "nooffer": ("Sorry, I can't find {thing}.", "I'm afraid I don't know of {thing}."),
    "noname": (
        "Sorry, I don't know {thing} called {name}.",
        "I can't find {thing} called {name}.",
    ),
    "nomore": ("I have no other that fits.", "That was the last one that fits."),
    "unknown": ("I'm afraid I don't know {what}.", "Sorry, I have no record of {what}."),
    "request again": (
        "So, which {label} would you like for the {noun}?",
        "I still need the {label} for the {noun}.",
        "Could you tell me the {label} for the {noun}?",
    ),
    "offerbook": (
        "Shall I book {what}{details}?",
        "Would you like me to book {what}{details}?",
        "Do you want me to reserve {what}{details}?",
        "Should I go ahead and book {what}{details}?",
        "May I book {what} for you{details}?",
    ),
    "offermove": (
        "Shall I move your booking to {what}{details}?",
        "Would you like me to switch your booking to {what}{details}?",
    ),
    "book": (
        "I have booked {what}{details}. Your reference is {ref}.",
        "Done: I booked {what}{details}. The reference is {ref}.",
        "That's booked: {what}{details}. Quote the reference {ref}.",
    ),
    "amend": (
        "I have changed your booking to {what}{details}. Your reference is still {ref}.",
        "Your booking is now {what}{details}. The reference stays {ref}.",
    ),
    "nobook": (
        "Sorry, there is no room at {what}{details}. You could change the details, or try another.",
        "I'm afraid {what} is full{details}. Other details might work, or I can suggest another.",
    ),
    "cancel": ("I have cancelled your booking {ref}.", "Booking {ref} is cancelled."),
    "nocancel": ("You have no such booking to cancel.", "There is nothing there to cancel."),
    "unbookable": ("I can't book {plural}, I'm afraid.", "Sorry, {plural} can't be booked here."),
    "drop": ("No problem, I won't book it.", "All right, I'll leave it.", "Fine, no booking then."),
    "defer": ("I'll get to the {noun} in a moment.", "I'll keep the {noun} in mind."),
    "resume": ("Now for the {noun}.", "Back to the {noun}."),
}
