package io.firn.jobs;

import io.firn.core.project.Plan;
import java.util.List;

/** What applying a project changed, and the files that its rules will not load by themselves. */
public record Applied(Plan plan, List<Status.Backlog> backlogs) {}
