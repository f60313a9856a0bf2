# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: cheapest automatic that is still for sale
  turns:
  - user: I can only drive an auto, what's the least I could pay for one
    says:
    - Jazz
    never:
    - Corsa
    - Micra
  - user: I'll take it
    bookings: []
  - user: yes please
    bookings:
    - name: Jazz
- name: facts about one car
  turns:
  - user: how many miles has the fiesta done
    says:
    - 48k|48,000|48000
  - user: and whats it up for
    says:
    - 6,795|6795
- name: colour and budget
  turns:
  - user: After something red for my daughter, can't go over five grand
    says:
    - Corsa
    never:
    - Focus
    - MX-5
- name: count of hybrids and electrics
  turns:
  - user: How many cars have you got that are either hybrid or electric?
    says:
    - 2|two
- name: list of diesels in a budget
  turns:
  - user: show me all the diesels under 9k
    says:
    - Octavia
    - Golf
    never:
    - V60
    - Sportage
    - Fiesta
- name: a car that is sold
  turns:
  - user: Saw a Kia Sportage on your forecourt last week, is it still available?
    says:
    - sold|not available|no longer|unavailable
    bookings: []
- name: comparison
  turns:
  - user: torn between the duster and the qashqai, how do they compare
    says:
    - Duster
    - Qashqai
    - 9,995|9995
    - 9,250|9250
- name: lowest mileage and then not electric
  turns:
  - user: which car has the fewest miles on the clock
    says:
    - Zoe
  - user: nowhere to charge it, so not electric
    says:
    - Duster
- name: reserve and cancel
  turns:
  - user: Could you reserve the Yaris for me
    says:
    - Yaris
    bookings: []
  - user: that's right
    bookings:
    - name: Yaris
  - user: wife says no. sorry, cancel it
  - user: 'yes'
    bookings: []
- name: a question about cancelling cancels nothing
  turns:
  - user: i want to buy the blue volvo
    says:
    - V60
  - user: yep
    bookings:
    - name: V60
  - user: what if I change my mind, can I cancel?
    bookings:
    - name: V60
