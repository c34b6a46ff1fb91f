<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.executorguard</groupId>
    <artifactId>executor-guard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>executor-guard-samples</artifactId>
  <name>executor-guard-samples</name>
  <description>Runnable applications and benchmarks. Never published.</description>
  <packaging>pom</packaging>

  <modules>
    <module>llm-usage</module>
    <module>slow-api</module>
    <module>benchmarks</module>
    <module>soak</module>
    <module>durable-trials</module>
  </modules>

  <properties>
    <spring-boot.version>${spring-boot-4.version}</spring-boot.version>
    <db-scheduler.version>${db-scheduler-latest.version}</db-scheduler.version>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- Passed to a sample's main class, and to its JVM. -->
    <args></args>
    <jvm.args></jvm.args>
  </properties>

  <profiles>
    <profile>
      <!-- It has many libraries to fetch and applications to start. -->
      <id>full</id>
      <modules>
        <module>integrations</module>
      </modules>
    </profile>
    <profile>
      <!-- servers/run builds this module once for each server and Boot line. -->
      <id>servers</id>
      <activation>
        <property>
          <name>server</name>
        </property>
      </activation>
      <modules>
        <module>servers</module>
      </modules>
    </profile>
    <profile>
      <!-- mvn -q -pl :NAME -am -Dquick -Drun compile -->
      <id>run</id>
      <activation>
        <property>
          <name>run</name>
        </property>
        <file>
          <exists>${basedir}/src/main/java</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>run</id>
                <phase>compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <inheritIo>true</inheritIo>
                  <commandlineArgs>${jvm.args} -classpath %classpath ${sample.main} ${args}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
