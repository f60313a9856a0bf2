# Synthetic conversations with model-written answers.
- name: cheapest automatic that is still for sale
  today: 2027-01-07
  turns:
  - user: I can only drive an auto, what's the least I could pay for one
    meaning: gearbox = Automatic; price lowest
    says:
    - Jazz
    never:
    - Corsa
    - Micra
  - user: I'll take it
    meaning: book
    bookings: []
  - user: yes please
    meaning: 'yes'
    bookings:
    - name: Jazz
- name: facts about one car
  today: 2027-01-07
  turns:
  - user: how many miles has the fiesta done
    meaning: name = fiesta; mileage?
    says:
    - 48k|48,000|48000
  - user: and whats it up for
    meaning: price?
    says:
    - 6,795|6795
- name: colour and budget
  today: 2027-01-07
  turns:
  - user: After something red for my daughter, can't go over five grand
    meaning: colour = Red; price <= five grand
    says:
    - Corsa
    never:
    - Focus
    - MX-5
- name: count of hybrids and electrics
  today: 2027-01-07
  turns:
  - user: How many cars have you got that are either hybrid or electric?
    meaning: fuel = Hybrid | Electric; count
    says:
    - 2|two
- name: list of diesels in a budget
  today: 2027-01-07
  turns:
  - user: show me all the diesels under 9k
    meaning: fuel = Diesel; price < 9k; list
    says:
    - Octavia
    - Golf
    never:
    - V60
    - Sportage
    - Fiesta
- name: a car that is sold
  today: 2027-01-07
  turns:
  - user: Saw a Kia Sportage on your forecourt last week, is it still available?
    meaning: name = Kia Sportage; available
    says:
    - sold|not available|no longer|unavailable
    bookings: []
- name: comparison
  today: 2027-01-07
  turns:
  - user: torn between the duster and the qashqai, how do they compare
    meaning: compare duster | qashqai
    says:
    - Duster
    - Qashqai
    - 9,995|9995
    - 9,250|9250
- name: lowest mileage and then not electric
  today: 2027-01-07
  turns:
  - user: which car has the fewest miles on the clock
    meaning: mileage lowest
    says:
    - Zoe
  - user: nowhere to charge it, so not electric
    meaning: fuel != Electric
    says:
    - Duster
- name: reserve and cancel
  today: 2027-01-07
  turns:
  - user: Could you reserve the Yaris for me
    meaning: name = Yaris; book
    says:
    - Yaris
    bookings: []
  - user: that's right
    meaning: 'yes'
    bookings:
    - name: Yaris
  - user: wife says no. sorry, cancel it
    meaning: cancel
  - user: 'yes'
    meaning: 'yes'
    bookings: []
- name: a question about cancelling cancels nothing
  today: 2027-01-07
  turns:
  - user: i want to buy the blue volvo
    meaning: colour = Blue; make = Volvo; book
    says:
    - V60
  - user: yep
    meaning: 'yes'
    bookings:
    - name: V60
  - user: what if I change my mind, can I cancel?
    meaning: terms
    bookings:
    - name: V60
