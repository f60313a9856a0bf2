# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: show on a date
  turns:
  - user: Is there anything on on the 27th of February?
    says:
    - Last Laugh Club
    never:
    - Macbeth
- name: list of comedy
  turns:
  - user: could do with a laugh, list all your comedy nights
    says:
    - Open Mic Mayhem
    - Last Laugh Club
    - Off the Cuff
    never:
    - Macbeth
- name: count of folk shows
  turns:
  - user: how many folk gigs are coming up
    says:
    - 2|two
- name: a show that is sold out
  turns:
  - user: 2 tickets for moonlight quartet please, it's for valentines
    says:
    - sold out|not available|unavailable|none left|no seats|out of stock
    bookings: []
- name: one of two performances
  turns:
  - user: I'd like to book The Grumpy Walrus at 2pm, two adults and two children
    says:
    - Grumpy Walrus
    bookings: []
  - user: Yes, thank you
    bookings:
    - name: Grumpy Walrus
      quantity: 4
- name: facts about a show
  turns:
  - user: how much are tickets for macbeth
    says:
    - '19'
  - user: which space is it in
    says:
    - Main Hall
- name: drama in March
  turns:
  - user: any drama after 1st March?
    says:
    - Salt Road
    never:
    - Macbeth
- name: more than are left
  turns:
  - user: Book six seats for La Boheme
    bookings: []
  - user: 'yes'
    bookings: []
- name: cheapest family show and a change
  turns:
  - user: what's the cheapest family show
    says:
    - Puppet Pirates
  - user: book 5 tickets for that
  - user: yeah
    bookings:
    - name: Puppet Pirates
      quantity: 5
  - user: one of the kids can't make it so one less please
  - user: 'yes'
    bookings:
    - name: Puppet Pirates
      quantity: 4
- name: terms and then a cancellation
  turns:
  - user: get me 2 tickets for static bloom
  - user: sure
    bookings:
    - name: Static Bloom
      quantity: 2
  - user: are they refundable if I cancel
    bookings:
    - name: Static Bloom
      quantity: 2
  - user: ok please cancel them
  - user: 'yes'
    bookings: []
