apiVersion: v2
name: cardtable
description: A stateless referee for King (Rıfkı) and Sasakki. Bring your own Redis.
version: 0.2.0
appVersion: "0.2.0"
