# It needs the secrets crumple and crumple-storage. See docs/guides/operating.md.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: crumple
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      container: crumple
      ports:
        - { name: game, portPolicy: Dynamic, containerPort: 7777, protocol: UDP }
      health: { initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 3 }
      counters:
        # Allocations add to the count, and the server takes away.
        sessions: { count: 0, capacity: 3 }
      template:
        metadata:
          annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8081" }
        spec:
          terminationGracePeriodSeconds: 600
          securityContext: { fsGroup: 10001, seccompProfile: { type: RuntimeDefault } }
          containers:
            - name: crumple
              image: crumple
              args:
                # Agones's sidecar has port 8080.
                - --http=0.0.0.0:8081
                - --no-resume
                # A core for each: two derbies on one core run 7% of their ticks late.
                - --max-sessions=3
                - --idle-timeout=120
                # The pod's terminationGracePeriodSeconds.
                - --grace-period=600
                # A log is uploaded once it is closed, and a pod that dies takes the open one with it.
                - --log-roll-mb=8
                - --log-keep-mb=1000
                - --admin-token-file=/secrets/admin-token
                - --key-file=/secrets/token-key
              envFrom:
                # CRUMPLE_LOG_UPLOAD, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION.
                - secretRef: { name: crumple-storage }
              resources:
                requests: { cpu: "3", memory: 2Gi }
                limits: { cpu: "3", memory: 2Gi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: data, mountPath: /data }
                - { name: secrets, mountPath: /secrets, readOnly: true }
          volumes:
            - { name: data, emptyDir: {} }
            - { name: secrets, secret: { secretName: crumple } }
