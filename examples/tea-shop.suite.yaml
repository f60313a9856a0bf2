# Synthetic conversations for `check_suite`, on the pack made from tea-shop.csv.
- name: asks which size
  turns:
    - user: Do you have Peppermint?
      says: [100 g, 250 g]

- name: does not sell what is sold out
  turns:
    - user: I would like to order the Chamomile
      says: [out of stock]
      bookings: []
