# Synthetic conversations with model-written answers.
- name: evergreen climber
  today: 2027-01-07
  turns:
  - user: I'm after a climber that's evergreen, to hide an ugly fence
    meaning: type = Climber; evergreen = yes
    says:
    - Star Jasmine
    never:
    - Clematis
    - Wisteria
  - user: how tall does it get?
    meaning: height?
    says:
    - '600'
- name: count of climbers
  today: 2027-01-07
  turns:
  - user: how many different climbers do you grow
    meaning: type = Climber; count
    says:
    - 4|four
- name: list of trees
  today: 2027-01-07
  turns:
  - user: what trees have you got? list them please
    meaning: type = Tree; list
    says:
    - Crab Apple
    - Magnolia
    never:
    - Hosta
- name: cheapest perennial
  today: 2027-01-07
  turns:
  - user: Cheapest perennial?
    meaning: type = Perennial; price lowest
    says:
    - Rudbeckia
  - user: ill take ten
    meaning: quantity = 10; book
    bookings: []
  - user: yes ta
    meaning: yes; thanks
    bookings:
    - name: Rudbeckia
      quantity: 10
- name: a plant that is sold out
  today: 2027-01-07
  turns:
  - user: Can I order two Daphne odora
    meaning: name = Daphne odora; quantity = 2; book
    says:
    - out of stock|sold out|not available|unavailable|none left|not in stock
    bookings: []
- name: a plant that is absent
  today: 2027-01-07
  turns:
  - user: do you sell bamboo
    meaning: name = bamboo
    never:
    - Lavender
    - Hosta
    - Wisteria
    bookings: []
- name: stock question
  today: 2027-01-07
  turns:
  - user: How many of the Hidcote lavender have you got left? I'm planting a hedge
    meaning: name = Lavender Hidcote; stock?
    says:
    - '48'
- name: offer price
  today: 2027-01-07
  turns:
  - user: whats the camellia going for at the moment
    meaning: name = camellia; price?
    says:
    - '21'
- name: a sum and a change
  today: 2027-01-07
  turns:
  - user: I'd like to buy Geranium Rozanne, 3 for me and 2 for my neighbour
    meaning: name = Geranium Rozanne; quantity = 3 + 2; book
    says:
    - Rozanne
  - user: Yes, lovely
    meaning: 'yes'
    bookings:
    - name: Rozanne
      quantity: 5
  - user: She's changed her mind, so take two off please
    meaning: quantity -= 2
  - user: 'yes'
    meaning: 'yes'
    bookings:
    - name: Rozanne
      quantity: 3
- name: negation and bound
  today: 2027-01-07
  turns:
  - user: a shrub between £10 and £25, white flowers, but not an evergreen
    meaning: type = Shrub; price >= £10; price <= £25; flower_colour = white; evergreen = no
    says:
    - Hydrangea
    never:
    - Sarcococca
    - Camellia
