# kubectl create -f allocation.yaml -o yaml
# Takes a place on a server that already has sessions, or else on a ready one.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels: { agones.dev/fleet: crumple }
      gameServerState: Allocated
      counters:
        sessions: { minAvailable: 1 }
    - matchLabels: { agones.dev/fleet: crumple }
      gameServerState: Ready
      counters:
        sessions: { minAvailable: 1 }
  counters:
    sessions: { action: Increment, amount: 1 }
