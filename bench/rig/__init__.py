"""What runs during a measurement: replicas, their stores, a balancer and relays."""
