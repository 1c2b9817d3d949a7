apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [fleet.yaml, autoscaler.yaml, matchmaker.yaml]
images:
  # Put your own registry here.
  - { name: crumple, newName: registry.example.com/crumple, newTag: 0.1.0 }
