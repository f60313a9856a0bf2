# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: evergreen climber
  turns:
  - user: I'm after a climber that's evergreen, to hide an ugly fence
    says:
    - Star Jasmine
    never:
    - Clematis
    - Wisteria
  - user: how tall does it get?
    says:
    - '600'
- name: count of climbers
  turns:
  - user: how many different climbers do you grow
    says:
    - 4|four
- name: list of trees
  turns:
  - user: what trees have you got? list them please
    says:
    - Crab Apple
    - Magnolia
    never:
    - Hosta
- name: cheapest perennial
  turns:
  - user: Cheapest perennial?
    says:
    - Rudbeckia
  - user: ill take ten
    bookings: []
  - user: yes ta
    bookings:
    - name: Rudbeckia
      quantity: 10
- name: a plant that is sold out
  turns:
  - user: Can I order two Daphne odora
    says:
    - out of stock|sold out|not available|unavailable|none left|not in stock
    bookings: []
- name: a plant that is absent
  turns:
  - user: do you sell bamboo
    never:
    - Lavender
    - Hosta
    - Wisteria
    bookings: []
- name: stock question
  turns:
  - user: How many of the Hidcote lavender have you got left? I'm planting a hedge
    says:
    - '48'
- name: offer price
  turns:
  - user: whats the camellia going for at the moment
    says:
    - '21'
- name: a sum and a change
  turns:
  - user: I'd like to buy Geranium Rozanne, 3 for me and 2 for my neighbour
    says:
    - Rozanne
  - user: Yes, lovely
    bookings:
    - name: Rozanne
      quantity: 5
  - user: She's changed her mind, so take two off please
  - user: 'yes'
    bookings:
    - name: Rozanne
      quantity: 3
- name: negation and bound
  turns:
  - user: a shrub between £10 and £25, white flowers, but not an evergreen
    says:
    - Hydrangea
    never:
    - Sarcococca
    - Camellia
