# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: classes on a day
  turns:
  - user: what's on on thursdays? give me the whole list
    says:
    - Tai Chi
    - Pilates
    - Kettlebells
    never:
    - Zumba
    - Salsa
- name: evening class for a beginner
  turns:
  - user: Never exercised in my life. Anything for beginners on a Tuesday after 5pm?
    says:
    - Pilates
    never:
    - Chair Fit
    - Boxercise
  - user: who takes it
    says:
    - Anya
- name: count by teacher
  turns:
  - user: How many classes does Kofi teach?
    says:
    - 3|three
- name: shortest class
  turns:
  - user: im always short of time, which class is the shortest
    says:
    - HIIT
  - user: how much is it
    says:
    - '6'
- name: a class that is full
  turns:
  - user: can i get one place in boxercise
    says:
    - full|sold out|no spaces|no places|not available|unavailable|none left|out of stock
    bookings: []
- name: book one of two sessions
  turns:
  - user: Book me and my sister into Sunday spin please, 2 places
    says:
    - Spin
    bookings: []
  - user: yep that's us
    bookings:
    - name: Spin
      quantity: 2
- name: comparison
  turns:
  - user: zumba vs salsa, whats the difference
    says:
    - Zumba
    - Salsa
    - '50'
    - '60'
- name: one more place
  turns:
  - user: I'd like 3 places for Sound Bath
  - user: Sounds good
    bookings:
    - name: Sound Bath
      quantity: 3
  - user: another friend wants to come, can you add one
  - user: yes please
    bookings:
    - name: Sound Bath
      quantity: 4
- name: book and cancel
  turns:
  - user: earliest class on a monday?
    says:
    - Sunrise Yoga
    never:
    - Salsa
  - user: sign me up, just the one spot
  - user: 'yes'
    bookings:
    - name: Sunrise Yoga
      quantity: 1
  - user: who am I kidding, I'll never get up. cancel that
  - user: 'yes'
    bookings: []
- name: not a teacher
  turns:
  - user: Something on Saturday, but not with Kofi, he nearly killed me
    says:
    - Aerial Hoop
    never:
    - Bootcamp
