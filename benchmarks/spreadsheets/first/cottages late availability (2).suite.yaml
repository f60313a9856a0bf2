# Synthetic conversations with model-written answers.
- name: dogs and a hot tub
  today: 2027-01-07
  turns:
  - user: We'd need somewhere that takes dogs and has a hot tub, and no more than £600
    meaning: dogs = yes; hot_tub = yes; price <= £600
    says:
    - Curlew Barn
    never:
    - Glebe
    - Shepherd
- name: largest house
  today: 2027-01-07
  turns:
  - user: Big family do coming up. Which place sleeps the most?
    meaning: sleeps highest
    says:
    - Glebe Farmhouse
  - user: how many bedrooms is that
    meaning: bedrooms?
    says:
    - 6|six
- name: count in a village
  today: 2027-01-07
  turns:
  - user: how many cottages do you have in Saltcote
    meaning: village = Saltcote; count
    says:
    - 4|four
- name: list by date
  today: 2027-01-07
  turns:
  - user: Please show me everything with an arrival on 5 March
    meaning: arrive = 5 March; list
    says:
    - Mill Race
    - Lobster Pot
    never:
    - Curlew
    - Old Forge
- name: a cottage that is booked
  today: 2027-01-07
  turns:
  - user: is wrens nest still free
    meaning: name = Wren's Nest; available
    says:
    - booked|not available|unavailable|no longer|taken
    bookings: []
- name: a description and then a price
  today: 2027-01-07
  turns:
  - user: Tell me about Chapel View
    meaning: name = Chapel View; describe
    says:
    - Chapel View
    - Aldwick
  - user: what would that cost us?
    meaning: price?
    says:
    - '460'
- name: comparison
  today: 2027-01-07
  turns:
  - user: Whats the difference between the old forge and the granary
    meaning: compare The Old Forge | The Granary
    says:
    - Old Forge
    - Granary
    - '595'
    - '495'
- name: book the cheapest
  today: 2027-01-07
  turns:
  - user: cheapest cottage you've got, dont mind where
    meaning: price lowest; village any
    says:
    - Lobster Pot
  - user: Go on then, book it
    meaning: book
    bookings: []
  - user: 'Yes'
    meaning: 'yes'
    bookings:
    - name: Lobster Pot
- name: change of mind at the readback
  today: 2027-01-07
  turns:
  - user: I'd like to book Net Loft please
    meaning: name = Net Loft; book
    says:
    - Net Loft
  - user: no sorry, make that Mill Race
    meaning: no; name = Mill Race
    says:
    - Mill Race
    bookings: []
  - user: perfect
    meaning: 'yes'
    bookings:
    - name: Mill Race
- name: book by date and cancel
  today: 2027-01-07
  turns:
  - user: book us the one arriving 20th March
    meaning: arrive = 20th March; book
    says:
    - Coastguards
  - user: yes all good
    meaning: 'yes'
    bookings:
    - name: Coastguards
  - user: Something's come up and we can't come, please cancel
    meaning: cancel
    bookings:
    - name: Coastguards
  - user: yes cancel it
    meaning: yes; cancel
    bookings: []
