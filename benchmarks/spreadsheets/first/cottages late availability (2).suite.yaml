# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: dogs and a hot tub
  turns:
  - user: We'd need somewhere that takes dogs and has a hot tub, and no more than £600
    says:
    - Curlew Barn
    never:
    - Glebe
    - Shepherd
- name: largest house
  turns:
  - user: Big family do coming up. Which place sleeps the most?
    says:
    - Glebe Farmhouse
  - user: how many bedrooms is that
    says:
    - 6|six
- name: count in a village
  turns:
  - user: how many cottages do you have in Saltcote
    says:
    - 4|four
- name: list by date
  turns:
  - user: Please show me everything with an arrival on 5 March
    says:
    - Mill Race
    - Lobster Pot
    never:
    - Curlew
    - Old Forge
- name: a cottage that is booked
  turns:
  - user: is wrens nest still free
    says:
    - booked|not available|unavailable|no longer|taken
    bookings: []
- name: a description and then a price
  turns:
  - user: Tell me about Chapel View
    says:
    - Chapel View
    - Aldwick
  - user: what would that cost us?
    says:
    - '460'
- name: comparison
  turns:
  - user: Whats the difference between the old forge and the granary
    says:
    - Old Forge
    - Granary
    - '595'
    - '495'
- name: book the cheapest
  turns:
  - user: cheapest cottage you've got, dont mind where
    says:
    - Lobster Pot
  - user: Go on then, book it
    bookings: []
  - user: 'Yes'
    bookings:
    - name: Lobster Pot
- name: change of mind at the readback
  turns:
  - user: I'd like to book Net Loft please
    says:
    - Net Loft
  - user: no sorry, make that Mill Race
    says:
    - Mill Race
    bookings: []
  - user: perfect
    bookings:
    - name: Mill Race
- name: book by date and cancel
  turns:
  - user: book us the one arriving 20th March
    says:
    - Coastguards
  - user: yes all good
    bookings:
    - name: Coastguards
  - user: Something's come up and we can't come, please cancel
    bookings:
    - name: Coastguards
  - user: yes cancel it
    bookings: []
