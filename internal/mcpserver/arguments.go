package mcpserver

// These arguments belong to several tools. Their names are those of the API's parameters.

type objectFilter struct {
	Namespace []string `json:"namespace,omitempty" jsonschema:"Only objects in these namespaces."`
	Kind      []string `json:"kind,omitempty" jsonschema:"Only these kinds, such as Deployment or deploy."`
	Name      string   `json:"name,omitempty" jsonschema:"Only objects of exactly this name."`
}

type clusterFilter struct {
	Cluster []string `json:"cluster,omitempty" jsonschema:"Only these clusters. The default is all."`
}

type changeFilter struct {
	clusterFilter
	objectFilter
	Author string `json:"author,omitempty" jsonschema:"Text in the author's name or email."`
	Since  string `json:"since,omitempty" jsonschema:"An age such as 90m, 2h or 3d, or an RFC 3339 time."`
	Until  string `json:"until,omitempty" jsonschema:"An age or a time, as for since."`
	Q      string `json:"q,omitempty" jsonschema:"Words to find in names, summaries and messages, not in manifests."`
	People bool   `json:"people,omitempty" jsonschema:"Only changes by people, and not by controllers."`
	Commit string `json:"commit,omitempty" jsonschema:"Only this commit: a hash, or the start of one."`
}

type objectName struct {
	Kind      string `json:"kind" jsonschema:"The object's kind, such as Deployment."`
	Name      string `json:"name" jsonschema:"The object's name."`
	Namespace string `json:"namespace,omitempty" jsonschema:"The object's namespace."`
	Cluster   string `json:"cluster,omitempty" jsonschema:"The object's cluster. Needed if several have the object."`
	Group     string `json:"group,omitempty" jsonschema:"The API group. Needed only if several have the kind."`
	File      string `json:"file,omitempty" jsonschema:"Needed only if the object's change has a file."`
}

type page struct {
	Limit  int    `json:"limit,omitempty" jsonschema:"The most items to list. A page may be shorter, to fit."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next of the answer before, with the same other arguments."`
}

// nextPage belongs to each answer that is a page.
type nextPage struct {
	Next string `json:"next,omitempty" jsonschema:"The cursor of the next page. It is absent on the last."`
}
