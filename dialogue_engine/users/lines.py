"""What simulated users say in any domain. Each kind lists its wordings, separated by `|`."""

_LINES = {
    "seek": "I need {}|I'm looking for {}|I'd like {}|Can you find me {}?|Find me {}|I want {}"
    "|Is there {}?|Do you have {}?|looking for {}|need {}|{}|{} please|Could you recommend {}?"
    "|what about {}|Any chance of {}?|OK, {}|Right, I need {}|ok what about {}|So, {}?|Okay now {}"
    "|Help me find {}|We're after {}|Show me {}|Do you know {}?|get me {}|Where can I find {}?",
    "seek any": "Any {}?|any {}|Are there any {}?|{}|{}?|What {} are there?|List the {}"
    "|Got any {}?",
    "seek to book": "Book {}|Please book {}|I'd like to book {}|Can you reserve {}?|book me {}",
    "also": "Also,|And|Next,|Oh, and|One more thing:|Now|Then|Plus|||",
    "named": "Tell me about {}|I'm looking for {}|Do you know {}?|{}|What can you tell me about {}?"
    "|I've heard of {}|I want to go to {}|Info on {} please|What about {}?|How about {}"
    "|tell me about {}|Is {} any good?|More about {}|What is {}?|Let's try {}|I'd like {}",
    "named in": "I'm looking for a {1} called {0}|Is there a {1} named {0}?|I need the {0} {1}",
    "value": "{}|{}|{}|{} please|{}, thanks|Let's say {}|{} I think|Make it {}|{} would be good"
    "|Probably {}|um, {}|I'd prefer {}",
    "wish": "with {0} {1}|{0} {1}|{1} {0}|with {1} {0}|the {0} should be {1}|with {1} as the {0}"
    "|where the {0} is {1}|{0}: {1}",
    "upper bound": "under {}|for at most {}|up to {}|for no more than {}|{} or less",
    "lower bound": "at least {}|{} or more|rated {} or better|no less than {}",
    "change": "Actually, {}|Actually make it {}|Sorry, I meant {}|On second thought, {}|{} instead"
    "|Change that to {}|How about {}?|What about {}?|Can we do {} instead?|Wait, {}|Try {}"
    "|I changed my mind, {}|Hmm, {} then|Let's switch to {}|rather {}",
    "amend": "Can you change my booking to {}?|Please move it to {}|Actually, make the booking {}"
    "|I need to change the reservation: {}|Oops, it should be {}|Update that to {} please",
    "dontcare": "I don't mind|Any|any is fine|Doesn't matter|No preference|Whatever|You choose"
    "|I don't care|Anything|Surprise me|Either|Up to you|not fussed|dont care|Not important"
    "|I'm easy|idk, whichever|You pick|It's all the same to me|Just recommend one|I'm flexible",
    "dontcare slot": "Any {} is fine|The {} doesn't matter|I don't care about the {}|any {}"
    "|Forget the {}|OK, any {} then|No preference on the {}|Never mind the {}"
    "|ok any {} then|I don't mind the {}|Drop the {}",
    "yes": "Yes|yes|Yes please|Yeah|yep|Sure|OK|okay|Please do|Go ahead|Sounds good|Perfect"
    "|That works|Great, do it|y|Absolutely|Of course|Why not|Fine|That would be great|ok do that"
    "|Alright|Please|Correct|That's right|yup|Definitely|Let's do it|go for it|I'd like that",
    "no": "No|no|Nope|nah|Not now|Not yet|Maybe later|No need|I don't think so|n|Not today"
    "|I'll pass|I'd rather not|Not at the moment|Leave it",
    "no booking": "Don't book it|No need to book|I don't want to book yet|No booking needed"
    "|I'm just looking|I'll book it myself|Do not reserve anything|no, don't book",
    "book": "Book it|Please book it|I'll take it|Reserve it|Can you book that?|Let's book that one"
    "|I'd like to make a reservation|book that please|Make a booking|Could you reserve it for me?",
    "another": "Another one?|Anything else?|What else is there?|Show me another|Something else"
    "|Any other options?|Do you have a different one?|next|Give me another one please"
    "|I don't like that one|Not that one|What else have you got?|Any alternatives?|others?"
    "|Is there another?|Can I see more?|Hmm, I've been there already. Another?|a different one",
    "later": "Is there a later one?|What's the next one?|Anything later?|later|A bit later please"
    "|That's too early|And the one after that?|Can I go later?",
    "earlier": "Is there an earlier one?|Anything earlier?|earlier|A bit earlier please"
    "|That's too late|And the one before that?|Can I go sooner?|Something earlier",
    "back": "Go back to the first one|The previous one was better|I'll go with the first one"
    "|Back to the other one|What was the one before?|I preferred the first|the first one",
    "return": "And the return {}|I also need to get back {}|What about the way back, {}?"
    "|Now the return journey {}|And coming back {}|return {}|I need a return too, {}",
    "vague": "tomorrow|today|tonight|asap|now|soon|As soon as possible|next week|not sure yet"
    "|in the evening|this weekend|Let me think|hang on|later on|in the morning",
    "amenity": "a pool|a gym|a spa|a bar|a garden|a lift|a terrace|a cafe|a gift shop|a view"
    "|toilets|room service|gluten free options|a kids menu|high chairs|a buffet car|live music"
    "|a sauna",
    "ask amenity": "Does it have {}?|Do they have {}?|Is there {}?|Has it got {}?|do they offer {}",
    "ask is": "Is it {}?|Is that one {}?|is it {}",
    "ask price": "How much is it?|What does it cost?|how much|How much would that be?",
    "ask place": "Where is it?|Where can I find it?|where is that",
    "ask duration": "How long does it take?|How long is it?|how long does it last",
    "cancel": "Cancel it|Please cancel my booking|Cancel the {}|I need to cancel|cancel that"
    "|Can you cancel the {} booking?|Sorry, call off the reservation|I want to cancel my {}"
    "|Scrap that booking|We can't make it after all, please cancel|Delete my reservation",
    "request": "What's the {}?|Can I have the {}?|{}?|{} please|I need the {}|Give me the {}"
    "|Could you tell me the {}?|whats their {}|And the {}?|Do you have the {}?",
    "request of": "What's the {0} of {1}?|Can I have the {0} for {1}?|{0} for {1} please|{1} {0}"
    "|What is {1}'s {0}?|I need the {0} of {1}|Remind me of the {0} for {1}",
    "about": "About the {}:|For the {},|Back to the {}:|As for the {},|And the {}:",
    "no more": "No|no|Nope|nah|Not now|No, I'm good|I don't think so|Not today|Not at the moment",
    "unknown fact": "Does it have a gym?|Do they allow dogs?|Is it wheelchair accessible?"
    "|What's their website?|Who is the owner?|Do they take credit cards?|Is there a dress code?"
    "|What's their email?|Is it good for kids?|Is breakfast included?|How old is it?"
    "|Is there air conditioning?|Can I bring my bike?|Do they have a bar?|How are the reviews?",
    "thanks": "Thanks|Thank you|thx|Cheers|Thanks a lot|ty|Much appreciated|Great, thanks"
    "|Many thanks",
    "bye": "Bye|Goodbye|That's all|See you|That's everything|I'm done|bye bye|Nothing else"
    "|That will be all|Good night|I'm all set|cya|That's it for today|all done",
    "hello": "Hi|Hello|hey|Good morning|Hi there|Hello!|Good evening|hiya|yo|Hey there|howdy"
    "|Hello, anyone there?|Good afternoon|morning!",
    "help": "What can you do?|Help|How does this work?|Who are you?|What can I ask?|help me"
    "|What are you?|Are you a bot?|What do you know about?|I'm lost, what are my options?"
    "|Can you help me?|What is this?|Are you human?|What services do you offer?",
    "beyond": "What's the weather tomorrow?|Book me a flight to Paris|I need to rent a car"
    "|Order me a pizza delivery|What's 12 times 9?|Set an alarm for 7am|Play some music"
    "|Where is the nearest hospital?|I need the police|Translate this into German|What time is it?"
    "|Can you write my essay?|Who won the football?|I need a dentist appointment|Is there a bus?"
    "|Send an email to my boss|What's the capital of Peru?|Buy me some shoes|Find me a flat to rent"
    "|Where can I find a pharmacy?|Transfer 50 pounds to my sister|I need a plane ticket"
    "|Will it rain on Friday?|Find me a plumber|What's the news?|Book a haircut for Monday",
    "chat": "How are you?|I'm so tired today|lol|I love this town|Tell me a joke|how's it going"
    "|It's my birthday next week!|My cat is called Biscuit|You're funny|What a lovely day"
    "|I've never been here before|Do you like music?|haha|I'm bored|What's your favourite colour?"
    "|My sister loves Italian food|Work has been crazy lately|I hate Mondays|asdfgh|You are useless"
    "|I used to collect model trains|We got married last Saturday|Nice to meet you|hmm",
    "unknown fact of": "Does {} have a gym?|Does {} allow dogs?|Is {} wheelchair accessible?"
    "|Has {} got a website?|Who runs {}?|Does {} take credit cards?|Is {} good for kids?",
    "=": "{0}|either {0}|where the {1} is {0}",
    "!=": "but not {0}|anything except {0}|as long as the {1} isn't {0}|nothing {0}",
    ">=": "with a {1} of at least {0}|{1} {0} or more|with the {1} no less than {0}",
    "<=": "with a {1} of at most {0}|{1} up to {0}|with the {1} no more than {0}",
    ">": "with a {1} over {0}|{1} above {0}",
    "<": "with a {1} under {0}|{1} below {0}",
    "lowest": "with the lowest {1}|whichever has the smallest {1}",
    "highest": "with the highest {1}|whichever has the greatest {1}",
    "lowest time": "the first one of the day|the earliest there is",
    "highest time": "the last one of the day|the latest there is",
    "more": "Anything with a higher {}?|Can you go up on the {}?",
    "less": "Anything with a lower {}?|Can you go down on the {}?",
    "unset": "Forget what I said about the {}|Scrap the {} bit",
    "sum": "{} adults and {} under twelve|{} of us plus {} more",
    "until": "until {}|leaving on {}|through to {}",
    "before": "{} before the {} booking|{} ahead of the {}",
    "shift more": "Add {} to the {}|Put the {1} up by {0}",
    "shift fewer": "Take {} off the {}|Bring the {1} down by {0}",
    "shift later": "Make it {} later|Push it back by {}",
    "shift earlier": "Make it {} earlier|Bring it forward by {}",
    "list": "Show me all of them|What have you got? List them|Can I see the options?",
    "count": "How many are there?|How many of those do you have?",
    "describe": "Tell me more about it|What's it like?",
    "options": "What are the choices for {}?|Which {} can I have?",
    "compare": "How do the first two compare?|What's the difference between the first and second?",
    "pick": "The {} one|I'll take a look at the {}|the {} please",
    "available": "Is it available?|Have they got room?",
    "book another": "Book another one {}|I'd like a second booking as well, {}",
    "cancel which": "Cancel {}|Please cancel the booking {}|We won't need {} after all, cancel it",
    "change which": "I need to change {}.|About my booking {}:",
    "cancel all": "Cancel everything|The trip is off, cancel all my bookings",
    "undo": "Undo that|Put it back as it was",
    "bookings": "What have I booked?|Remind me of my bookings",
    "terms": "Is there a fee if I cancel?|Could I change it later if I had to?",
    "restart": "Let's start again|Forget all that, start over",
}

LINES = {kind: wordings.split("|") for kind, wordings in _LINES.items()}
