# Keeps room for six more sessions.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: crumple
spec:
  fleetName: crumple
  policy:
    type: Counter
    counter: { key: sessions, bufferSize: 6, minCapacity: 6, maxCapacity: 300 }
