# Keeps room for eight more sessions.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: crumple
spec:
  fleetName: crumple
  policy:
    type: Counter
    counter: { key: sessions, bufferSize: 8, minCapacity: 16, maxCapacity: 800 }
