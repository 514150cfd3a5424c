"""The least that a request and reply can cost: `echo.py BROKER REQUESTS REPLIES`."""

import sys

from kafka import KafkaConsumer, KafkaProducer

broker, requests, replies = sys.argv[1:]
producer = KafkaProducer(bootstrap_servers=broker)
consumer = KafkaConsumer(
    requests, bootstrap_servers=broker, group_id=requests, auto_offset_reset="earliest"
)
for request in consumer:
    producer.send(replies, request.value, key=request.key)
