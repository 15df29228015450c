package manifest

// New files leave these defaults out, and WithDefaults puts them back.
var (
	volumeModeDefault         = defaults{"volumeMode": "Filesystem"}
	deploymentDefaults        = defaults{"revisionHistoryLimit": int64(10), "progressDeadlineSeconds": int64(600)}
	deploymentRollingDefaults = defaults{"maxSurge": "25%", "maxUnavailable": "25%"}
	daemonSetDefaults         = defaults{"revisionHistoryLimit": int64(10)}
	daemonSetRollingDefaults  = defaults{"maxSurge": int64(0), "maxUnavailable": int64(1)}
	statefulSetDefaults       = defaults{
		"revisionHistoryLimit": int64(10),
		"podManagementPolicy":  "OrderedReady",
		"serviceName":          "",
	}
	claimRetentionDefaults     = defaults{"whenDeleted": "Retain", "whenScaled": "Retain"}
	statefulSetRollingDefaults = defaults{"partition": int64(0), "maxUnavailable": int64(1)}
	cronJobDefaults            = defaults{
		"concurrencyPolicy":          "Allow",
		"suspend":                    false,
		"successfulJobsHistoryLimit": int64(3),
		"failedJobsHistoryLimit":     int64(1),
	}
	protocolDefault       = defaults{"protocol": "TCP"}
	storageClassDefaults  = defaults{"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}
	priorityClassDefaults = defaults{"preemptionPolicy": "PreemptLowerPriority"}
	webhookDefaults       = defaults{
		"matchPolicy":    "Equivalent",
		"timeoutSeconds": int64(10),
	}
	mutatingWebhookDefaults = defaults{"reinvocationPolicy": "Never"}
	clientIPDefaults        = defaults{"timeoutSeconds": int64(10800)}
	podDefaults             = defaults{
		"dnsPolicy":                     "ClusterFirst",
		"restartPolicy":                 "Always",
		"schedulerName":                 "default-scheduler",
		"terminationGracePeriodSeconds": int64(30),
	}
	containerDefaults = defaults{
		"terminationMessagePath":   "/dev/termination-log",
		"terminationMessagePolicy": "File",
	}
	probeDefaults = defaults{
		"timeoutSeconds":   int64(1),
		"periodSeconds":    int64(10),
		"successThreshold": int64(1),
		"failureThreshold": int64(3),
	}
	fileModeDefault = defaults{"defaultMode": int64(0o644)}
	tokenDefaults   = defaults{"expirationSeconds": int64(3600)}
)
